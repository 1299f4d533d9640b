"""Numba's compiler, as it is run on the parts of kernels.

Numba optimises every function and turns it into machine code, and then does both again in each
caller. A part is only ever used inside a kernel, so here it stops at LLVM's input.
"""

from typing import Any, TypeVar

from numba.core import codegen, compiler, compiler_machinery, typed_passes

P = TypeVar("P", bound=type)


def registered(compiler_pass: P) -> P:
    """Blender imports an add-on again when it is updated, and Numba refuses a name that it has seen."""
    compiler_pass._name = f"karst.{compiler_pass.__name__}.{id(compiler_pass)}"  # type: ignore[attr-defined]
    return compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(compiler_pass)


class _UnoptimisedLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@registered
class _LowerPart(typed_passes.NativeLowering):
    def run_pass(self, state: Any) -> bool:
        name = state.func_id.func_qualname

        def entry_point(*_arguments: object) -> None:
            raise TypeError(f"{name} works inside kernels only.")

        state.library = _UnoptimisedLibrary(state.targetctx.codegen(), name)
        state.flags.no_compile = True
        super().run_pass(state)
        state.cr = state.cr._replace(cfunc=entry_point)
        state.targetctx.insert_user_function(entry_point, state.cr.fndesc, [state.library])
        return True


class PartCompiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [
            (_LowerPart if each is typed_passes.NativeLowering else each, summary) for each, summary in passes.passes
        ]
        self.add_passes(passes)
        passes.finalize()
        return [passes]

    def add_passes(self, passes: Any) -> None:
        """For subclasses."""
