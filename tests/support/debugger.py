"""The debugger as a person meets it."""

from contextlib import contextmanager

from playwright.sync_api import expect

from .studio import StudioPage


class DebuggerPage(StudioPage):
    def __init__(self, page, app):
        super().__init__(page, app)
        self.side = page.get_by_role("region", name="Inspector")

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def why(self, subject):
        return self.side.locator(f'[data-why="{subject}"]')

    def rule(self, index):
        return self.side.locator(f'[data-rule="{index}"]')

    def dot(self, at, step):
        return self.button(f"Breakpoint {at} {step}")

    def break_at(self, at, step):
        self.dot(at, step).click()
        expect(self.dot(at, step)).to_have_attribute("aria-pressed", "true")

    def marks(self, step):
        return self.card(step).locator("[data-mark]")

    def wait(self, label):
        return self.side.locator(f'[data-wait="{label}"]')

    def is_(self, step, status):
        expect(self.card(step)).to_have_attribute("data-status", status)

    def pauses(self, hold, step):
        expect(self.card(step)).to_contain_text(f"paused {hold}")
        self.ends("paused")

    def ends(self, status="done", result=None):
        expect(self.result).to_have_attribute("data-run-status", status)
        if result is not None:
            expect(self.result.locator("[data-value]")).to_have_text(result)

    @contextmanager
    def new_run(self):
        """Gives the id of the run that was shown, and waits until another is."""
        before = self.result.get_attribute("data-run-id") or ""
        yield before
        expect(self.page.locator(f'[data-run-id]:not([data-run-id="{before}"])')).to_be_visible()

    def debug(self):
        with self.new_run():
            self.button("Debug").click()

    def type_over(self, opener, field, text, submit):
        self.button(opener).click()
        self.side.get_by_label(field, exact=True).fill(text)
        self.button(submit).click()
