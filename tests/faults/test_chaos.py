"""A short run of bench/chaos.py."""

from bench.chaos import kill_over_and_over


def test_kills_at_random_moments_change_no_result_and_repeat_nothing_committed(workspace):
    found = kill_over_and_over(workspace, kills=15, seed=1)
    assert not any(found.faults.values()), found.faults
    assert all(found.kinds.values()), found.kinds
    assert found.cut_short
