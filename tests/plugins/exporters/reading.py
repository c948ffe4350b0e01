"""An HTML export as a list of elements, for tests that need no browser."""

from dataclasses import dataclass
from html.parser import HTMLParser


@dataclass
class Element:
    tag: str
    attributes: dict
    within: list
    text: str = ""

    @property
    def id(self):
        return self.attributes.get("id", "")

    @property
    def words(self):
        return " ".join(self.text.split())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(html)
        assert self._open == []

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes), [outer.id for outer in self._open])
        self.elements.append(element)
        if tag != "meta":
            self._open.append(element)

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag

    def handle_data(self, data):
        for element in self._open:
            element.text += data

    def __getitem__(self, id):
        (found,) = [element for element in self.elements if element.id == id]
        return found

    def all(self, tag, within=None):
        return [e for e in self.elements if e.tag == tag and (within is None or within in e.within)]
