"""What imported HTML keeps of its layout, as Chromium draws it with the built-in style sheet."""

from base64 import b64encode

from support import CHECKOUT, article, chromium, image

IMAGE = f"data:image/png;base64,{b64encode(image(200, 100, kind='PNG')).decode()}"
BODY = f"""\
[caption id="figure" align="alignright"]<img src="{IMAGE}" width="200" height="100"> A caption \
that is far wider than its image, and has to wrap[/caption]

<span id="beside">Beside</span>

<div class="wp-block-columns"><div id="one">One</div><div id="two">Two</div></div>
<math><mfrac><mn id="above">1</mn><mn id="below">2</mn></mfrac></math>
"""


def test_floats_columns_and_fractions_stand_where_they_did(site):
    site.publish(article(body=BODY))
    site.build()
    with chromium() as browser:
        tab = browser.new_page()
        tab.set_content(site.read("answers/one.html"))
        tab.add_style_tag(path=CHECKOUT / "templates/static/style.css")
        names = ("figure", "beside", "one", "two", "above", "below")
        figure, beside, one, two, above, below = (
            tab.locator(f"#{name}").bounding_box() for name in names
        )
    assert figure["width"] == 200
    assert beside["x"] < figure["x"] and beside["y"] < figure["y"] + figure["height"]
    assert one["y"] == two["y"] and one["x"] < two["x"]
    assert above["y"] + above["height"] <= below["y"]
