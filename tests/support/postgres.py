"""A real PostgreSQL on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
# PostgreSQL refuses to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


class Postgres:
    def __init__(self, *, durable=False):
        self._durable = durable

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="planboard-postgres-"))
        if USER:
            shutil.chown(self._folder, USER)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._run("initdb", "--no-sync", "--auth=trust", "--username=planboard", "--encoding=UTF8", "--no-locale")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgresql://planboard@127.0.0.1:{self._port}/{database}"

    def new_database(self, name):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -N 200" + ("" if self._durable else " -F")
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self):
        """As a crash does: with no checkpoint, and no word to its clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        line = [Path(INITDB).resolve().with_name(program), *arguments, "-D", self._folder / "data"]
        subprocess.run(line, user=USER, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


def use_database(workspace, url):
    with workspace.env_file.open("a") as variables:
        variables.write(f"\nPLANBOARD_DATABASE_URL={url}\n")
