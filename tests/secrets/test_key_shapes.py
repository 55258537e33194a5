"""A report holds no key of a well-known shape, although no setting names it."""

import pytest

from planboard.export.report.document import Report

BODY = "Aa19Bc82Dd73Ee64Ff55Gg46Hh37Ii28Jj1"
PLAN = "{inputs: {note: null}, steps: [{id: a, tool: text, args: 'Got: #note'}]}"


@pytest.mark.parametrize(
    "key",
    [
        *(start + BODY for start in ("sk-proj-", "sk_live_", "ghp_", "xoxb-12-34-", "AIza", "tvly-dev-", "hf_")),
        "AKIA" + BODY[:16].upper(),
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.{BODY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}==\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_key_in_prose_goes_and_a_slug_stays(bench, key):
    run = bench.run(PLAN, {"note": f"use key {key} for sk-hynix-reports-record-profit-in-2026"})
    page = Report(bench.runner, run.id).html()
    assert BODY[:12].casefold() not in page.casefold()
    assert "Got: use key [secret] for sk-hynix-reports-record-profit-in-2026" in page
