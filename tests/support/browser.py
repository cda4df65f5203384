"""Headless Chromium, as found on PATH. No driver is ever downloaded."""

import base64
import os
import shutil
from contextlib import contextmanager

from selenium import webdriver

PHONE, DESKTOP = (375, 740), (1200, 760)
ABSENT = "chromium and chromedriver are not both on PATH"

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    # A request that a page should not have made is logged, and then goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def printed(driver):
    """The open page as a PDF."""
    return base64.b64decode(driver.execute_cdp_cmd("Page.printToPDF", {})["data"])


def show(driver, path, size=PHONE, dark=False, scale=1):
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale, "mobile": False}
    scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    driver.get(path.resolve().as_uri())
