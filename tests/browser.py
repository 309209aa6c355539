"""A real browser for the tests of pages, and what they ask of it."""

import base64
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver

A4_TEXT_WIDTH = 680
"""So many CSS pixels lie between the margins of a printed page."""


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync", "dev-shm-usage")
    for flag in ("--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet)):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield driver


def one(within, selector):
    return within.find_element("css selector", selector)


def texts(browser, selector):
    """The text of each element that is displayed, with single spaces."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter(each => each.checkVisibility()).map(each => each.innerText)"""
    return [" ".join(text.split()) for text in browser.execute_script(script, selector)]


def printed(browser):
    """The open page as a PDF, on the paper that it asks for."""
    answer = browser.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
    return base64.b64decode(answer["data"])


def printed_pages(browser):
    """How many sheets the open page takes in print."""
    return len(re.findall(rb"/Type\s*/Page\b", printed(browser)))


@contextmanager
def laid_out(browser, width, media=""):
    """Lay the page out at a width, for the screen or for "print"."""
    size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    try:
        yield
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def on_paper(browser):
    """Lay the page out as it is printed."""
    return laid_out(browser, A4_TEXT_WIDTH, "print")


def is_too_wide(browser):
    """Whether the page needs scrolling sideways, which in print cuts or shrinks it."""
    script = "const page = document.documentElement; return page.scrollWidth > page.clientWidth"
    return browser.execute_script(script)
