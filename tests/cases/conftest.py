import pytest

from planboard import examples
from planboard.cases.batches import Batches
from planboard.cases.model import read_cases
from planboard.formats.yaml.tree import load
from planboard.run.host.runner import Runner


@pytest.fixture
def runner(workspace):
    return Runner.of(workspace)


@pytest.fixture
def triage():
    return load(examples.EXAMPLES["support-triage"].text)


@pytest.fixture
def start_batch(runner):
    """Takes a plan and cases, each as YAML or as its value."""

    def start(plan, cases, **options):
        plan, cases = (load(each) if isinstance(each, str) else each for each in (plan, cases))
        return Batches(runner, "plan").start(plan, read_cases(cases, plan, runner.toolbox.catalog()), **options)

    return start


@pytest.fixture
def run_batch(start_batch):
    def run(plan, cases, **options):
        batch = start_batch(plan, cases, **options)
        assert batch.settles(within=200)
        return batch

    return run
