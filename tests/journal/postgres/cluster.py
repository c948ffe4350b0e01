"""A PostgreSQL server of the tests' own, in a scratch folder and on loopback only."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "dummy-Secret-42"


def find_programs():
    """The folder with initdb. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, programs):
        self.programs = programs
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="protorun-postgres-"))
        self.address = f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        login = ["--username=tester", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        with open(self.folder / "data" / "postgresql.conf", "a") as settings:
            # The tests kill the server and not the machine, so nothing needs to reach the disk.
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\nfsync = off\n"
            )

    def _run(self, program, *arguments, check=True):
        done = subprocess.run(
            [self.programs / program, "-D", "data", *arguments],
            cwd=self.folder,
            env={"PATH": "/usr/bin:/bin", "LC_ALL": "C"},
            user=self.user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.returncode == 0

    def start(self):
        if not (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "start", "--wait", "--log=log")

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate", check=False)
        shutil.rmtree(self.folder)

    def empty(self):
        """Quicker than a new database for each test."""
        others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
        sql(self.address, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
        sql(self.address, "DROP SCHEMA IF EXISTS protorun CASCADE")


def sql(address, statement):
    import psycopg

    with psycopg.connect(address, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
