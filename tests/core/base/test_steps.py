import threading

import pytest

from karst.core.base.errors import KarstError
from karst.core.base.progress import Progress, StoppedError, counted, part, report
from karst.core.base.steps import finished, on_thread


def test_parts_nest_and_the_share_only_grows():
    progress, shares = Progress(), []

    def work():
        with part(0.5, 1):
            for _ in counted("ab"):
                for share in 0.5, 0.25:
                    report(share)
                    shares.append(progress.share)

    progress.run(work)
    assert shares == [0.625, 0.625, 0.875, 0.875] and progress.share == 1


def test_a_stop_reaches_only_the_work_that_it_is_for():
    progress = Progress()
    progress.stop()
    with pytest.raises(StoppedError):
        progress.run(lambda: report(0))
    assert list(counted([1, 2])) == [1, 2]


def test_closing_the_steps_ends_their_thread():
    threads = []

    def endless():
        threads.append(threading.current_thread())
        while True:
            report(0.5)

    steps = on_thread("test", endless, 0.5, 1)
    assert 0.75 in steps
    steps.close()
    assert threads[0].name.startswith("karst-test") and not threads[0].is_alive()


def test_a_thread_hands_back_its_result_or_its_refusal():
    def refusing():
        raise KarstError("No.")

    assert finished(on_thread("test", lambda: 7)) == 7
    with pytest.raises(KarstError, match="No"):
        finished(on_thread("test", refusing))
