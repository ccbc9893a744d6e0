PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}


def least_text(page, selector):
    """In pixels on the screen."""
    size = "t => parseFloat(getComputedStyle(t).fontSize) * (t.getScreenCTM?.().a ?? 1)"
    return min(page.evaluate(f"[...document.querySelectorAll('{selector}')].map({size})"))
