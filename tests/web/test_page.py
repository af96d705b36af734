import re
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

import staffdesk
from tests.web.browsing import PHONE, assert_accessible, button

WEB = Path(staffdesk.__file__).parent / "web"


def test_the_page_and_the_api_reference_load_nothing_from_outside(page, server):
    loaded = "performance.getEntriesByType('resource').map(each => new URL(each.name).origin)"
    expect(page.locator(".welcome")).to_be_visible()
    assert set(page.evaluate(loaded)) == {server.url}
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>markup</b>'")

    page.goto("/docs")
    expect(page.locator("[data-path='/assistant/chat']")).to_be_visible()
    assert set(page.evaluate(loaded)) == {server.url}


def test_documents_carry_a_strict_policy_and_their_files_are_kept_by_version(server):
    with server.client() as client:
        for address in ("/docs", "/"):
            document = client.get(address)
            policy = document.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'")
            assert "frame-ancestors 'none'" in policy
            assert "unsafe" not in policy
        folder = re.search(r"static/\w+", document.text)[0]
        assert "immutable" in client.get(f"/{folder}/api.js").headers["cache-control"]
        for address in ("static/other/api.js", f"{folder}/%2e%2e/server.py", f"{folder}/chat"):
            assert client.get(f"/{address}").json()["error"]["code"] == "no_such_route"


def test_both_languages_have_every_text_that_the_page_asks_for(page):
    read = """async (language) => {
      const main = document.querySelector("script[type=module]").src;
      return (await import(new URL(`texts/${language}.js`, main))).default;
    }"""
    english, chinese = (
        {
            f"{area}.{name}": set(re.findall(r"{\w+}", text))
            for area, texts in page.evaluate(read, language).items()
            for name, text in texts.items()
        }
        for language in ("en", "zh")
    )
    assert english == chinese
    source = "".join(path.read_text("utf-8") for path in WEB.rglob("*.js"))
    areas = "|".join({key.partition(".")[0] for key in english})
    asked = set(re.findall(rf'\bt\("((?:{areas})\.\w+)"', source))
    assert len(asked) > 100
    assert asked <= english.keys()


def test_language_and_theme_follow_the_browser_until_chosen_on_a_phone_by_keyboard(visit):
    page = visit("E001", viewport=PHONE, locale="zh-CN", color_scheme="dark")
    root = page.locator("html")
    expect(page.get_by_role("heading", level=1)).to_have_text("新对话")
    expect(root).to_have_attribute("data-theme", "dark")
    button(page, "菜单").press("Enter")
    expect(page.get_by_role("link", name="新对话")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="设置").press("Enter")
    button(page, "English").press("Enter")
    button(page, "Light").press("Enter")
    expect(root).to_have_attribute("data-theme", "light")
    assert_accessible(page)

    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("New conversation")
    expect(root).to_have_attribute("lang", "en")
    expect(root).to_have_attribute("data-theme", "light")
    assert_accessible(page)
