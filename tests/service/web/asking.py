"""A question's page as a browser would send it back, without the browser."""

from html.parser import HTMLParser

from django.utils.datastructures import MultiValueDict

from analyses.models import Analysis


class Page(HTMLParser):
    """`values` are the controls of the page's main form, and `offered` all that they can hold."""

    def __init__(self, reply, status=200):
        super().__init__()
        assert reply.status_code == status, reply.text
        self.text, self.action = reply.text, None
        self.values, self.offered = MultiValueDict(), MultiValueDict()
        self._open = None
        self.feed(reply.text.partition("<main")[2] or reply.text)
        form = reply.context.get("form")
        self.faults = {f.anchor.removeprefix("at-"): f.message for f in getattr(form, "faults", [])}

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, value = attrs.get("name"), attrs.get("value") or ""
        if tag == "form":
            self.action = attrs.get("action")
        elif tag in ("select", "textarea"):
            self._open = tag, name
        elif tag == "option":
            name = self._open[1]
            self.offered.appendlist(name, value)
            if "selected" in attrs or name not in self.values:
                self.values[name] = value
        elif tag == "input" and attrs["type"] in ("radio", "checkbox"):
            self.offered.appendlist(name, value)
            if "checked" in attrs:
                self.values.appendlist(name, value or "on")
        elif tag == "input":
            self.values.appendlist(name, value)

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = data.removeprefix("\n")

    def add(self, other):
        self.values.update(other.values)

    def of_marker(self, place, key):
        return f"{self.values.getlist('marker')[place]}-{key}"

    def send(self, client, changes=None):
        return client.post(self.action, dict(self.values.lists()) | (changes or {}))


def open_question(client, study, method, *markers, question=None):
    address = f"/studies/{study}/ask/{method}/"
    query = {"question": question} if question else {}
    page = Page(client.get(address, query))
    for key in markers:
        page.add(Page(client.get(f"{address}markers/", query | {"pick": key})))
    return page


def submitted(reply):
    assert reply.status_code == 302, reply.context["form"].faults
    return Analysis.objects.get(pk=reply.url.split("/")[-2])
