"""Every published page, as a reader gets it: in a browser, from disk and from a server."""

import json
import re
import threading
from base64 import b64decode
from contextlib import closing
from functools import partial
from html import unescape
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import pytest
from report.browser import DESKTOP, PHONE

from chesseval.study.workspace import TEMPLATE

PUBLISHED = TEMPLATE / "reports/published"
PAGES = sorted(PUBLISHED.rglob("*.html"))
LEAST_TEXT = 11  # pixels

# With everything unfolded: how far the page overflows, its least text, and each image's width.
PAGE = """(async () => {
  document.querySelectorAll("details").forEach(each => each.open = true);
  document.querySelector("#show-code").checked = true;
  await new Promise(requestAnimationFrame);
  await Promise.all([...document.images].map(image => image.decode()));
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), sizes = [];
  for (let text; text = texts.nextNode();) {
    const holder = text.parentElement;
    if (!text.data.trim() || !holder.checkVisibility()) continue;
    sizes.push(parseFloat(getComputedStyle(holder).fontSize) * (holder.getCTM?.().a ?? 1));
  }
  const root = document.documentElement;
  return {
    overflow: root.scrollWidth - root.clientWidth,
    bar: document.querySelector("header").scrollHeight,
    least: sizes.reduce((a, b) => Math.min(a, b)),
    images: [...document.images].map(image => [image.currentSrc, image.width]),
  };
})()"""

# An image is closed to scripts, so each SVG is drawn again in the page, at the width that it had.
DRAWINGS = """DRAWINGS.map(([svg, width]) => {
  const holder = document.createElement("div").attachShadow({mode: "open"});
  document.body.replaceChildren(holder.host);
  holder.innerHTML = svg;
  const root = holder.querySelector("svg");
  root.style = `width: ${width}px; height: auto`;
  const frame = root.getBoundingClientRect(), faults = [];
  const texts = [...root.querySelectorAll("text")].map(text => {
    const m = text.getScreenCTM(), box = text.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(m.a, m.b);
    // A box has air above and below its letters, and a slanted text does not fill its box.
    const isSlanted = Math.abs(m.a * m.b) > 0.01, air = size / 5;
    const [x, y] = isSlanted ? [box.width / 2, air] : Math.abs(m.a) > 0.01 ? [0, air] : [air, 0];
    const across = {left: box.left + x, right: box.right - x};
    return {words: text.textContent, size, ...across, top: box.top + y, bottom: box.bottom - y};
  });
  texts.forEach((a, place) => {
    if (a.size < LEAST) faults.push(`${a.words} is ${a.size.toFixed(1)} px`);
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1
        || a.bottom > frame.bottom + 1) faults.push(`${a.words} is cut off`);
    for (const b of texts.slice(0, place))
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        faults.push(`${a.words} overlaps ${b.words}`);
  });
  return faults;
})"""


def svg_at(address):
    if address.startswith("data:"):
        return b64decode(address.partition(",")[2]).decode()
    return path_of(address).read_text(encoding="utf-8")


def path_of(address):
    return Path(url2pathname(urlsplit(address).path))


def faults_of(tab, page):
    faults, images = [], {}
    tab.open(page)
    for screen in (PHONE, DESKTOP):
        tab.resize(screen)
        seen = tab.run(PAGE)
        limits = {
            f"scrolls {seen['overflow']} px sideways": seen["overflow"] > 0,
            f"has text of {seen['least']} px": seen["least"] < LEAST_TEXT,
            "has a menu of several rows": seen["bar"] > 50,
        }
        faults += [f"at {screen[0]} px it {fault}" for fault, found in limits.items() if found]
        for address, width in seen["images"]:
            images[address] = min(width, images.get(address, width))
    images = {address: width for address, width in images.items() if "svg" in address}
    drawings = json.dumps([(svg_at(address), width) for address, width in images.items()])
    found = tab.run(DRAWINGS.replace("LEAST", str(LEAST_TEXT)).replace("DRAWINGS", drawings))
    return faults + [f"{at[-40:]}: {each}" for at, each in zip(images, found, strict=True) if each]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PUBLISHED)))
def test_a_page_can_be_read_on_a_phone_and_on_a_desk(tab, page):
    assert faults_of(tab, page) == []


def test_the_faults_of_a_bad_page_are_found(tab, tmp_path):
    texts = '<text y="20">one</text><text x="5" y="22">two</text><text x="890" y="60">three</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 90">{texts}</svg>'
    (tmp_path / "a.svg").write_text(svg)
    (page := tmp_path / "bad.html").write_text(
        '<input id="show-code"><header style="width: 500px; height: 90px; font-size: 9px">a'
        '</header><img src="a.svg" width="300">'
    )
    found = " ".join(faults_of(tab, page))
    expected = ["sideways", "text of 9 px", "several rows", "one is 5.3 px", "two overlaps one"]
    assert [each for each in [*expected, "three is cut off"] if each not in found] == []


def test_each_page_has_its_own_title():
    titles = [re.search("<title>(.*)</title>", page.read_text("utf-8"))[1] for page in PAGES]
    assert len(set(titles)) == len(titles) > 20


def links_of(page):
    found = re.findall(r' (?:href|src|srcset)="(?!data:)([^"]*)"', page.read_text("utf-8"))
    return set(map(unescape, found))


def test_no_link_is_dead_from_disk_and_no_page_needs_the_network():
    ids = {}
    for page in PAGES:
        html = page.read_text("utf-8")
        ids[page] = {"", *re.findall(r' id="([^"]*)"', html)}
        assert not re.search(r'<script|@import| (src|srcset)="(https?:)?//', html), page
    for page in PAGES:
        for link in (each for each in links_of(page) if not urlsplit(each).scheme):
            target = path_of(urljoin(page.as_uri(), link))
            assert target.is_file(), (page, link)
            assert unquote(urlsplit(link).fragment) in ids.get(target, {""}), (page, link)


def test_no_link_is_dead_from_a_server_that_has_only_these_pages(monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    paths = {
        # Below a folder, as on a forge, a link that begins with / or climbs out is dead.
        urldefrag(urljoin(f"/published/{quote(page.relative_to(PUBLISHED).as_posix())}", link)).url
        for page in PAGES
        for link in links_of(page)
        if not urlsplit(link).scheme
    }
    assert [path for path in paths if not path.startswith("/published/")] == []
    handler = partial(SimpleHTTPRequestHandler, directory=PUBLISHED.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def status(path):
            with closing(HTTPConnection(*server.server_address)) as connection:
                connection.request("HEAD", path)
                return connection.getresponse().status

        dead = [path for path in paths if status(path) != 200]
        server.shutdown()
    assert dead == [] and len(paths) > len(PAGES)


def test_the_published_runs_stay_small_enough_to_clone():
    assert sum(file.stat().st_size for file in PUBLISHED.rglob("*") if file.is_file()) < 70e6
