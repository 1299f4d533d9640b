import pytest

from karst.scene.runtime.frame_pace import FramePace


def extra_seconds(gaps, is_busy=True):
    pace, now, extras = FramePace(), 0.0, []
    pace.note_end(now, is_busy)
    for gap in gaps:
        now += gap
        extras.append(pace.deadline(now) - now)
        now += extras[-1]
        pace.note_end(now, is_busy)
    return extras


def test_only_frames_that_stay_slow_give_the_terrain_more_time():
    assert extra_seconds([0.02, 0.05, 3, 0.02, 0.02]) == [0] * 5
    assert extra_seconds([1, 1, 1], is_busy=False) == [0] * 3
    assert extra_seconds([1, 1, 9, 9]) == pytest.approx([0, 0.3, 0.3, 0.6])
