"""OpenSSH's server on the loopback address, with keys and settings of its own."""

import os
import shutil
import socket
import subprocess
import threading
from contextlib import suppress

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin:/usr/local/sbin")
HOST = "board"


class SshServer:
    """It starts `sshd` for each connection, as inetd does, and so can cut one."""

    def __init__(self, folder):
        self.config, self.scratch = folder / "config", folder / "scratch $HOME 'x"
        self.scratch.mkdir()
        self._folder, self._sessions = folder, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        for key in "host_key", "user_key":
            subprocess.run(["ssh-keygen", "-qN", "", "-ted25519", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"{HOST} {(folder / 'host_key.pub').read_text()}")
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\n"
            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            f'PermitUserRC no\nSetEnv HOME={folder} "TMPDIR={self.scratch}"\n'
        )
        self.config.write_text(
            f"HostName 127.0.0.1\nPort {self._listener.getsockname()[1]}\nHostKeyAlias {HOST}\n"
            f"IdentityFile {folder}/user_key\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known_hosts\n"
        )
        if os.geteuid() == 0:  # As root, sshd needs the folder that its service would make.
            os.makedirs("/run/sshd", exist_ok=True)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        command = [SSHD, "-i", "-f", self._folder / "sshd_config", "-E", self._folder / "log"]
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = subprocess.Popen(command, stdin=client, stdout=client, process_group=0)
                self._sessions.append((client, server))
                threading.Thread(target=self._end, args=(client, server), daemon=True).start()

    def _end(self, client, server):
        server.wait()
        client.close()

    @property
    def connections(self):
        return len(self._sessions)

    def files(self):
        """Those that have been sent, each with the time at which it was written."""
        return {f.name: f.stat().st_mtime_ns for f in self.scratch.glob("*/*") if f.is_file()}

    def cut(self):
        for client, _ in self._sessions:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
