"""Runs IREE's tools on another machine, through OpenSSH's client.

The host needs only a POSIX shell and `tar`. Each script is fixed text and gets all names as
arguments, so none of them is read as shell code.
"""

import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from iree_dispatch_py.errors import MachineError
from iree_dispatch_py.runtime.machines import Argument, FileArgument
from iree_dispatch_py.runtime.programs import tool_failure, tool_timeout

_OPTIONS = (
    *("-T", "-oBatchMode=yes", "-oControlPersist=no", "-oRemoteCommand=none"),
    *("-oConnectTimeout=30", "-oServerAliveInterval=10", "-oServerAliveCountMax=6"),
)
_SSH_FAILED, _NOT_FOUND, _NOT_EXECUTABLE, _SIGNALLED = 255, 127, 126, 128
_SECONDS_TO_CLOSE = 10
_READY = "iree-dispatch-ready"

# It lasts as long as its input is open, so the folder goes however this process ends.
_HOLD_FOLDER = (
    'folder=$(mktemp -d "${TMPDIR:-/tmp}/iree-dispatch-XXXXXX") || exit; '
    f'echo; echo "{_READY} $(uname -m) $folder"; cat >/dev/null; rm -rf "$folder"'
)
_RECEIVE = 'file=$1; shift; rm -f "$@"; cat >"$file"'
# SSH leaves a command running when its client has gone, so the end of the input stops the tool.
_RUN = (
    'outputs=$1; shift; rm -rf "$outputs"; mkdir "$outputs" || exit; exec 3<&0; '
    '"$@" >/dev/null & tool=$!; '
    '{ read line <&3; kill -9 -$$ || kill -9 "$tool"; } >/dev/null 2>&1 & watcher=$!; '
    'wait "$tool"; status=$?; kill "$watcher"; '
    '[ "$status" = 0 ] || exit "$((status == 255 ? 1 : status))"; '
    'cd "$outputs" && tar cf - .'
)


class _Connection(NamedTuple):
    master: "subprocess.Popen[bytes]"
    local_folder: Path
    architecture: str
    folder: str


class SshMachine:
    """It connects when first used, and cleans up on the host when it is no longer referred to."""

    def __init__(
        self,
        host: str,
        tools: str | os.PathLike[str] | None = None,
        config: str | os.PathLike[str] | None = None,
    ) -> None:
        self.name, self._tools = host, tools
        self._ssh = ["ssh", *(["-F", os.fspath(config)] if config else []), *_OPTIONS]
        self._sent: dict[str, Path | None] = {}
        """The files on the host, each with the local one that it must not outlast."""

    @property
    def architecture(self) -> str:
        return self._connection.architecture

    def run_tool(self, tool: str, arguments: Sequence[Argument], timeout: float | None) -> None:
        outputs = f"{self._connection.folder}/outputs"
        words, wanted = [], {}
        for each in arguments:
            if isinstance(each, str):
                words.append(each)
            elif each.is_output:
                wanted[f"./{each.path.name}"] = each.path
                words.append(f"{each.prefix}{outputs}/{each.path.name}")
            else:
                words.append(each.prefix + self._send(each))
        program = os.path.join(self._tools or "", tool)
        reading, writing = os.pipe()
        try:
            with open(reading, "rb") as never_written, open(writing, "wb"):
                done = self._script(_RUN, [outputs, program, *words], never_written, timeout)
        except subprocess.TimeoutExpired as expired:
            self._require_connection()
            raise tool_timeout(f"{tool} on {self.name}", expired.timeout) from None
        if done.returncode in (_NOT_FOUND, _NOT_EXECUTABLE):
            raise MachineError(
                f"{self.name} cannot start {program}: {_last_line(done.stderr)}\nInstall IREE's "
                "runtime there, and if it is not on the PATH, give its folder as --run-tools."
            )
        if code := done.returncode:
            status = _SIGNALLED - code if _SIGNALLED < code <= _SIGNALLED + 64 else code
            raise tool_failure(f"{tool} on {self.name}", status, done.stderr)
        self._unpack(done.stdout, wanted)

    def _unpack(self, output: bytes, wanted: dict[str, Path]) -> None:
        try:
            with tarfile.open(fileobj=io.BytesIO(output)) as archive:
                for name, path in wanted.items():
                    path.write_bytes((archive.extractfile(name) or io.BytesIO()).read())
        except (tarfile.TarError, KeyError):
            raise MachineError(
                f"cannot read the results from {self.name}; "
                "its shell's start-up files must print nothing when there is no terminal"
            ) from None

    def _send(self, file: FileArgument) -> str:
        """Gives the file's path on the host, where it is named by its content."""
        status = file.path.stat()
        digest = _digest(file.path, status.st_ino, status.st_size, status.st_mtime_ns)
        # IREE tells formats by the suffix.
        there = f"{self._connection.folder}/{digest}{re.sub('[^.a-zA-Z0-9]', '', file.path.suffix)}"
        if there not in self._sent:
            # A board has little room, and the tuner goes through many modules.
            ended = [name for name, path in self._sent.items() if path and not path.exists()]
            self._sent = {name: path for name, path in self._sent.items() if name not in ended}
            with file.path.open("rb") as content:
                done = self._script(_RECEIVE, [there, *ended], content)
            if done.returncode:
                raise MachineError(
                    f"cannot copy {file.path.name} to {self.name}: {_last_line(done.stderr)}"
                )
        self._sent[there] = None if file.is_scratch else file.path
        return there

    def _script(
        self, script: str, arguments: list[str], stdin: IO[bytes], timeout: float | None = None
    ) -> "subprocess.CompletedProcess[bytes]":
        self._require_connection()
        command = self._command(self._connection.local_folder, "no", script, arguments)
        # Ctrl-C must reach only this process, or it would look like a lost connection.
        done = subprocess.run(
            command, stdin=stdin, capture_output=True, timeout=timeout, start_new_session=True
        )
        if done.returncode:
            if done.returncode == _SSH_FAILED:
                with suppress(subprocess.TimeoutExpired):
                    self._connection.master.wait(1)
            self._require_connection()
        if done.returncode == _SSH_FAILED:
            raise MachineError(f"lost the connection to {self.name}: {_last_line(done.stderr)}")
        return done

    def _require_connection(self) -> None:
        if self._connection.master.poll() is not None:
            log = (self._connection.local_folder / "log").read_bytes()
            raise MachineError(f"lost the connection to {self.name}: {_last_line(log)}")

    def _command(self, local: Path, master: str, script: str, arguments: list[str]) -> list[str]:
        sharing = ("-S", str(local / "socket").replace("%", "%%"), f"-oControlMaster={master}")
        # Once the shared connection has gone, ssh would make a new one, to a deleted folder.
        only_shared = ["-oProxyCommand=false"] if master == "no" else []
        remote = shlex.join(["exec", "sh", "-c", script, "sh", *arguments])
        return [*self._ssh, *sharing, *only_shared, "--", self.name, remote]

    @cached_property
    def _connection(self) -> _Connection:
        if not shutil.which("ssh"):
            raise MachineError("--run-on needs OpenSSH's client, but there is no ssh on the PATH")
        # The path of a socket must be short, which one in the user's TMPDIR may not be.
        is_short = len(tempfile.gettempdir()) < 50
        local = Path(tempfile.mkdtemp(prefix="iree-ssh-", dir=None if is_short else "/tmp"))
        with (local / "log").open("wb") as log:
            master = subprocess.Popen(
                self._command(local, "yes", _HOLD_FOLDER, []),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        weakref.finalize(self, _close, master, local)
        for line in map(os.fsdecode, master.stdout or ()):
            if line.startswith(_READY):
                _, architecture, folder = line.rstrip("\n").split(" ", 2)
                return _Connection(master, local, architecture, folder)
        master.wait()
        raise MachineError(
            f"cannot connect to {self.name}: {_last_line((local / 'log').read_bytes())}\n"
            "ssh must be able to log in there without asking a question."
        )


def _close(master: "subprocess.Popen[bytes]", local_folder: Path) -> None:
    try:
        master.communicate(timeout=_SECONDS_TO_CLOSE)
    except subprocess.TimeoutExpired:
        master.kill()
        master.wait()
    shutil.rmtree(local_folder, ignore_errors=True)


@lru_cache(maxsize=256)
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _last_line(text: bytes) -> str:
    *_, last = "no reason was given", *text.decode(errors="replace").strip().splitlines()
    return last
