"""Save a PNG of a report with one passage opened.

python -m tests.support.screenshot REPORT.html OUT.png [--sentence N] [--phone] [--dark]

With a name that ends in .pdf, it saves the report as printed.
"""

import argparse
from pathlib import Path

from selenium.webdriver.common.by import By

from tests.support import browser


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--sentence", type=int, default=1, help="which one to open, from 1")
    parser.add_argument("--height", type=int, help="of the window, in CSS pixels")
    parser.add_argument("--phone", action="store_true")
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()
    if not browser.is_installed():
        parser.error(browser.ABSENT)
    if not arguments.report.is_file():
        parser.error(f"there is no file {arguments.report}")
    width, height = browser.PHONE if arguments.phone else browser.DESKTOP
    size = width, arguments.height or height
    with browser.chromium() as driver:
        browser.show(driver, arguments.report, size, arguments.dark, scale=2)
        if arguments.picture.suffix == ".pdf":
            arguments.picture.write_bytes(browser.printed(driver))
            return
        sentences = driver.find_elements(By.CLASS_NAME, "sentence")
        if not 1 <= arguments.sentence <= len(sentences):
            parser.error(f"the report has {len(sentences)} marked sentences")
        sentences[arguments.sentence - 1].click()
        arguments.picture.write_bytes(driver.get_screenshot_as_png())


if __name__ == "__main__":
    main()
