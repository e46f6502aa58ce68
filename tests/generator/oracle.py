"""The compiler's verdict on an edit: does each build still compile, link and print the same?"""

import re
import shlex
import subprocess
from functools import cache

# gcc numbers these labels by all the functions that it has read, emitted or not.
FUNCTION_LABEL = re.compile(r"(\.L(?:FB|FE|LSDA[A-Z]*))\d+")


class Oracle:
    """Compiles a project as it stands, to compare later states of its folder with."""

    def __init__(self, builds, root, scratch):
        self._builds = builds
        self._root = root
        self._scratch = scratch
        self._output = cache(self._link_and_run)
        self._original = [self._compile(build) for build in builds]

    def original_outputs(self):
        return list(map(self._output, self._builds, self._original))

    def assert_behaves_as_before(self):
        for build, original in zip(self._builds, self._original, strict=True):
            edited = self._compile(build)
            # Linking is the slow part, and the same assembly is the same program.
            if list(map(unnumbered, edited)) != list(map(unnumbered, original)):
                before, after = self._output(build, original), self._output(build, edited)
                changes = [f"{a} -> {b}" for a, b in zip(before, after, strict=False) if a != b]
                assert before == after, f"output changed: {changes}\n{shlex.join(build.command)}"

    def _compile(self, build):
        return tuple(self._run(*build.command, "-S", "-o", "-", file) for file in build.sources)

    def _link_and_run(self, build, assembly):
        files = [self._scratch / f"{number}.s" for number in range(len(assembly))]
        for file, text in zip(files, assembly, strict=True):
            file.write_text(text)
        program = self._scratch / "a.out"
        self._run("gcc", *files, "-o", program)  # the C++ is too plain to need libstdc++
        return self._run(program).splitlines()

    def _run(self, *command):
        done = subprocess.run(command, cwd=self._root, capture_output=True, text=True)
        assert done.returncode == 0, f"{shlex.join(map(str, command))}\n{done.stderr}"
        return done.stdout


def unnumbered(assembly):
    return FUNCTION_LABEL.sub(r"\1", assembly)
