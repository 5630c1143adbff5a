"""A page's form as a browser would send it, filled in by its labels."""

import html
import re
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile


class Controls(HTMLParser):
    """What a browser would send of some HTML, and the text of each choice on offer."""

    def __init__(self, text):
        super().__init__()
        self.values, self.offered = {}, {}
        self._boxes, self._select, self._reading = {}, None, None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "input" and kind in ("checkbox", "radio"):
            self._boxes[given["id"]] = (name, given.get("value", "on"))
            self.values.setdefault(name, []).extend(
                [given.get("value", "on")] * ("checked" in given)
            )
        elif tag == "input" and name and kind != "file":
            self.values[name] = [given.get("value", "")]
        elif tag == "select":
            self._select = name
        elif tag == "option":
            if "selected" in given or self._select not in self.values:
                self.values[self._select] = [given["value"]]
            self._reading = (self._select, given["value"])
        elif tag == "label":
            self._reading = self._boxes.get(given.get("for"))
        elif tag == "textarea":
            self.values[name], self._reading = [""], (name, None)

    def handle_data(self, text):
        name, value = self._reading or (None, None)
        if name and value is None:
            self.values[name] = [text.removeprefix("\n").replace("\n", "\r\n")]
        elif name:
            self.offered.setdefault(name, {})[text] = value

    def handle_endtag(self, tag):
        self._reading = None

    def filled(self, changes):
        """A choice is given by the start of its text, and ticks by a list of those."""
        values = dict(self.values)
        for name, given in changes.items():
            assert name in values, f"{name} is not among {list(values)}"
            wanted = given if isinstance(given, list) else [given]
            values[name] = [self._value(name, text) for text in wanted]
        return values

    def _value(self, name, text):
        if name not in self.offered:
            return text
        fitting = [value for shown, value in self.offered[name].items() if shown.startswith(text)]
        assert fitting, f"{text} is not among {list(self.offered[name])}"
        return fitting[0]


def words(reply):
    """The text of a reply, as it reads."""
    text = re.sub(r"(?s)<(textarea|title)\b.*?</\1>", " ", reply.text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text)).split())


class Desk:
    """The form that takes files, on one page. Its files stay chosen, as in a browser."""

    def __init__(self, client, address, files=None):
        self.client, self.files = client, files or {}
        page = client.get(address).text
        self._outside, _, self.stage = page.partition('<div id="stage">')
        self._outside, self._chosen = self._outside[self._outside.index('class="desk"') :], {}

    @property
    def controls(self):
        return Controls(self._outside + self.stage)

    def choose(self, changes=None):
        """Choose the files, on a page that then sends them at once."""
        address = re.search(r'hx-post="([^"]+)" hx-trigger="change target:#files"', self._outside)
        return self._send(address[1], changes, with_files=True)

    def change(self, changes):
        """Use a control on which others depend."""
        return self._send(re.search(r'class="stage" hx-post="([^"]+)"', self.stage)[1], changes)

    def press(self, text, changes=None):
        (tag, *_) = re.findall(rf"<button([^>]*)>{re.escape(text)}<", self._outside + self.stage)
        given = dict(re.findall(r'([\w-]+)="([^"]*)"', tag))
        own = {given["name"]: html.unescape(given["value"])} if "name" in given else {}
        with_files = given.get("hx-params") == "*" or tag in self._outside
        return self._send(given["hx-post"], changes, with_files, own)

    def poll(self):
        return self._swap(self.client.get(re.search(r'hx-get="([^"]+)"', self.stage)[1]))

    def _send(self, address, changes, with_files=False, own=None):
        form = self.controls.filled(changes or {})
        self._chosen |= {
            name: form[name] for name in {*(changes or {})} & {*Controls(self._outside).values}
        }
        form |= self._chosen | (own or {})
        if with_files:
            form["file"] = [SimpleUploadedFile(*file) for file in self.files.items()]
        return self._swap(self.client.post(address, form, headers={"HX-Request": "true"}))

    def _swap(self, reply):
        if reply.text.lstrip().startswith('<div class="stage'):
            self.stage = reply.text
        return reply
