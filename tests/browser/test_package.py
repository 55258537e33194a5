"""The app as it is installed and started."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx2
import psutil
import pytest
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from pages.parts.auth.guard import LoopbackOnly
from planboard.store.workspace import Workspace
from tests.run.support import Bench
from tests.support.app import ROOT, STREAMLIT_RUN, AppServer, button, free_port
from tests.support.studio import StudioPage


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, as pip builds it."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The scripts of a new environment, which borrows this one's dependencies but cannot see the checkout."""
    home = tmp_path_factory.mktemp("installed")
    venv.create(home)
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = Path(paths["scripts"], "python")
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel], check=True)
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output([python, "-c", "import planboard; print(planboard.__file__)"], cwd=home, text=True)
    assert where.startswith(str(home))
    return python.parent


@pytest.fixture(scope="module")
def app(installed, tmp_path_factory):
    """Started by the command, in an environment that asks for usage statistics and for any origin."""
    workspace = Workspace.open(tmp_path_factory.mktemp("app") / "workspace")
    env = {
        "PLANBOARD_WORKSPACE": str(tmp_path_factory.mktemp("other")),
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
        "STREAMLIT_SERVER_ENABLE_CORS": "false",
    }
    with AppServer(workspace, command=[installed / "planboard", "ui", "-w", workspace.root, "--port"], env=env) as app:
        yield app


def test_the_wheel_claims_one_name(wheel):
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"planboard"}


def test_the_installed_package_runs_an_example_and_sends_no_statistics(page, app):
    """The `page` fixture fails the test on any request beyond loopback."""
    page.goto(app.url)
    expect(button(page, "Make a plan")).to_have_css("background-color", "rgb(91, 91, 214)")
    button(page, "Letter case").click()
    assert StudioPage(page, app).run(original="LangGraph") == "langgraph"
    assert (app.workspace.plans / "letter-case.yaml").exists()


def test_the_installed_package_writes_a_report(installed, workspace, tmp_path):
    run, file = Bench(workspace).run("steps: [{id: a, tool: text, args: hello}]"), tmp_path / "run.html"
    subprocess.run([installed / "planboard", "report", run.id, "-o", file, "-w", workspace.root], check=True)
    assert "pb-stage" in file.read_text(encoding="utf-8")


def test_it_listens_on_loopback_only(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("[::1]:8501", 200), ("planboard.example", 400)])
def test_it_answers_to_its_own_names_only(app, host, status):
    assert httpx2.get(app.url, headers={"Host": host}, trust_env=False).status_code == status


def test_the_environment_cannot_open_it_to_other_sites(app):
    reply = httpx2.get(f"{app.url}/_stcore/health", headers={"Origin": "http://localhost:1"}, trust_env=False)
    assert reply.headers.get("access-control-allow-origin") != "*"


def test_streamlit_run_refuses_to_serve_beyond_loopback(monkeypatch, tmp_path):
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "0.0.0.0")
    monkeypatch.setenv("STREAMLIT_BROWSER_SERVER_ADDRESS", "localhost")  # or Streamlit looks up its public address
    ended = subprocess.run([*STREAMLIT_RUN, str(free_port())], cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert ended.returncode != 0
    assert "Planboard serves this machine only" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(("client", "status"), [("127.0.0.1", 200), ("::1", 200), ("192.0.2.7", 403)])
def test_another_machine_is_refused_whichever_server_listens(client, status):
    """In this process: no socket is opened."""
    guarded = TestClient(LoopbackOnly(PlainTextResponse("in")), client=(client, 1))
    assert guarded.get("/").status_code == status
