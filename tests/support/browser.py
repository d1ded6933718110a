"""Real browsers for the tests of pictures and of the report, driven over WebDriver."""

import base64
import shutil
import subprocess

import pytest

# Firefox cannot change its theme while it runs, so it is the one that is always dark.
DARK = "firefox"


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"there is no {names[0]} on PATH")


def launch(name):
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs a browser and Selenium")
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = _program("chromium")
        for flag in ("--headless", "--no-sandbox", "--disable-smooth-scrolling"):
            options.add_argument(flag)
        start, service = webdriver.Chrome, webdriver.ChromeService(_program("chromedriver"))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = _program("firefox-esr", "firefox")
        options.add_argument("--headless")
        options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
        start, service = webdriver.Firefox, webdriver.FirefoxService(_program("geckodriver"))
    options.enable_bidi = True
    return Browser(name, start(options, service))


class Browser:
    """One tab. `complaints` collects what reaches its console."""

    def __init__(self, name, driver):
        self.name, self.driver, self.complaints = name, driver, []
        driver.script.add_console_message_handler(lambda entry: self.complaints.append(entry.text))
        driver.script.add_javascript_error_handler(lambda entry: self.complaints.append(entry.text))

    def open(self, path, fragment="", width=1400, height=900):
        self.driver.get("about:blank")
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )
        self.driver.get(path.as_uri() + fragment)
        return self

    def run(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def each(self, selector, expression="one.textContent"):
        """The `expression` of each `one` that matches."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((one) => {expression})"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        (text,) = self.each(selector)
        return text

    def rows(self, selector):
        return self.each(f"{selector} tr", "[...one.cells].map((cell) => cell.textContent)")

    def boxes(self, selector):
        return self.each(selector, "one.getBoundingClientRect().toJSON()")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        """With the pointer, as Firefox cannot scroll an SVG group into view by itself."""
        self.each(selector, "one instanceof HTMLElement && one.scrollIntoView({block: 'nearest'})")
        (box,) = self.boxes(selector)
        self.run(f"scrollBy(0, Math.max(Math.min(0, {box['top']}), {box['bottom']} - innerHeight))")
        self.actions().click(self.find(selector)).perform()

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def press(self, *names):
        from selenium.webdriver import Keys

        self.actions().send_keys(*(getattr(Keys, name, name) for name in names)).perform()

    def wait_for(self, expression):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.05).until(lambda _: self.run(expression), expression)

    def print_to(self, path):
        """Prints on A4 with no backgrounds, as by default, and gives each page's text."""
        from selenium.webdriver.common.print_page_options import PrintOptions

        options = PrintOptions()
        options.set_page_size(PrintOptions.A4)
        options.shrink_to_fit = False
        path.write_bytes(base64.b64decode(self.driver.print_page(options)))
        command = [_program("pdftotext"), "-layout", path, "-"]
        return subprocess.check_output(command, text=True).split("\f")[:-1]
