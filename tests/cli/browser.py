"""A headless Chromium that shows a report, and records its console messages and its requests."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--disable-ipc-flooding-protection"]

# Waits until the page has drawn the address. A new history entry has no state before that.
SETTLE = """const done = arguments[0];
    history.state ? done() : addEventListener("hashchange", () => done(), {once: true});"""
BACK = """addEventListener("hashchange", () => arguments[0](), {once: true}); history.back();"""

# Visits every view and expands everything in it. Returns, by address, what `look` found there.
TOUR = """const done = arguments[0];
    const event = (at, name) => new Promise(go => at.addEventListener(name, go, {once: true}));
    const visit = async address => {
        if (location.hash === address) return;
        location.hash = address;
        await event(window, "hashchange");
    };
    const unfold = async () => {
        const folded = "details:not([open]), .more:not([hidden])";
        for (let fold; (fold = document.querySelector(folded)); ) {
            if (fold.matches(".more")) fold.click();
            else await event(Object.assign(fold, {open: true}), "toggle");
        }
    };
    (async () => {
        const seen = {}, addresses = new Set(["#/"]);
        for (const address of addresses) {
            await visit(address);
            await unfold();
            for (const link of document.querySelectorAll("a:not([data-drill])")) {
                addresses.add(link.getAttribute("href").split("?")[0]);
            }
            seen[address] = await (%s)(visit);
        }
        return seen;
    })().then(done, error => done({error: String(error.stack)}));"""


def find_program(name):
    path = os.environ.get(f"ASSAY_{name.upper()}") or shutil.which(name)
    assert path, f"{name} is not on the PATH; make test installs it"
    return path


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = find_program("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(find_program("chromedriver")),
                                       options=options)
        self.driver.set_script_timeout(300)
        self.driver.implicitly_wait(30)
        self.opened = set()
        self.driver.execute_cdp_cmd("Emulation.setFocusEmulationEnabled", {"enabled": True})
        self.emulate()

    def close(self):
        self.driver.quit()

    def emulate(self, width=1280, height=900, media="screen", scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, path, address=""):
        """Opens the file, and reloads it if it is open already."""
        self.opened.add(path.as_uri())
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + address)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        self.driver.execute_async_script(SETTLE)

    def go(self, address):
        self.run("location.hash = arguments[0]", address)
        self.settle()

    def back(self):
        self.driver.execute_async_script(BACK)

    def tour(self, look="() => document.querySelector('main').outerHTML"):
        seen = self.driver.execute_async_script(TOUR % look)
        assert "error" not in seen, seen["error"]
        return seen

    @property
    def address(self):
        return self.run("return location.hash")

    def find(self, selector, text=None):
        """Waits for the first element that matches, and has just this text if one is given."""
        index = 0 if text is None else self.texts(selector).index(text)
        return self.driver.find_elements(By.CSS_SELECTOR, selector)[index]

    def click(self, selector, text=None):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.settle()

    def hover(self, selector):
        """Points at an element, and returns the tooltip that appears."""
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        ActionChains(self.driver, duration=0).move_to_element(element).perform()
        return self.text("#tip:not([hidden])")

    def press(self, *keys):
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)
            self.settle()

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(element => element.textContent.trim())", selector)

    def text(self, selector="main"):
        [text] = self.texts(selector)
        return text

    def table(self, selector):
        """The texts of the cells of each row."""
        return self.run("return [...document.querySelector(arguments[0]).tBodies[0].rows]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def take_console_messages(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def take_requests(self):
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
