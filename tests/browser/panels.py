"""The Studio's inspector and Text tab as a person meets them."""

from playwright.sync_api import expect

from tests.support.studio import StudioPage


class Panels(StudioPage):
    @property
    def inspector(self):
        return self.page.get_by_role("group", name="Inspector")

    def field(self, label):
        return self.inspector.get_by_label(label, exact=True)

    def inspect(self, step):
        self.select(step)
        expect(self.field("Step id")).to_have_value(step)

    def text(self):
        self.page.get_by_role("tab", name="Text").click()
        return self.page.get_by_label("Plan as YAML")
