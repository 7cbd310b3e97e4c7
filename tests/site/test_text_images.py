"""The site's own images in a page's text."""

import io
import random
import shutil

import pytest
from PIL import Image, ImageDraw
from test_images import PHOTOS, PRIVATE, PROFILE, saved, tags

from pagehook.project.settings import load_settings
from pagehook.site.builder import Builder
from pagehook.site.prepare import prepare
from pagehook.site.publish import publish
from support import image, parse, tree


def photo(width, height, mode="RGB"):
    grain = random.Random(1).randbytes(width // 4 * (height // 4) * len(mode))
    return Image.frombytes(mode, (width // 4, height // 4), grain).resize((width, height))


def screenshot(width, height):
    picture = Image.new("RGB", (width, height), "white")
    words = random.Random(1)
    for y in range(0, height, 40):
        ImageDraw.Draw(picture).text((5, y), words.randbytes(40).hex(), "red", font_size=14)
    return picture


def page(text, front=""):
    return f"---\ntitle: X\ndate: 2026-01-01\n{front}\n---\n{text}"


def images(site, address="/x"):
    return parse(site.html(address)).findall(".//*[@class='prose']//img")


def offers(site, img):
    """The bytes of each candidate, by its width."""
    pairs = (candidate.split() for candidate in img.get("srcset", "").split(", ") if candidate)
    return {int(size[:-1]): (site.output / url[1:]).read_bytes() for url, size in pairs}


def shown(site, name, data):
    site.write(f"content/pages/{name}", data)
    site.page("x.md", page(f"![A]({name})"))
    site.build()
    (img,) = images(site)
    assert img.get("src") == f"/{name}"
    return img, offers(site, img)


def copies(folder):
    return {name for name in tree(folder) if "ph-assets/images/" in name}


def test_each_way_to_show_an_image(site):
    data = saved(photo(2000, 1000), "JPEG", quality=90)
    site.write("content/pages/a.jpg", data)
    site.write("templates/static/img/b.jpg", data)
    text = (
        '![A](a.jpg) ![B](/img/b.jpg) <img src="a.jpg" width="300"> <img src=a.jpg height=100>\n\n'
        '{{< figure src="a.jpg" loading="eager" >}}\n\n'
        '<img src="a.jpg" srcset="a.jpg 2x"> ![C](https://example.org/a.jpg)'
    )
    site.page("x.md", page(text))
    site.build()
    *sized, own, outside = images(site)
    assert [(img.get("width"), img.get("height"), img.get("loading")) for img in sized] == [
        *[("2000", "1000", "lazy")] * 2,
        ("300", "150", "lazy"),
        ("200", "100", "lazy"),
        ("2000", "1000", "eager"),
    ]
    for img in sized:
        found = {w: Image.open(io.BytesIO(copy)).size for w, copy in offers(site, img).items()}
        assert found == {width: (width, width // 2) for width in (480, 960, 1536)}
    assert sized[2].get("sizes") == "(min-width: 300px) 300px, 100vw"
    assert (own.get("srcset"), outside.get("srcset")) == ("/a.jpg 2x", None)
    assert (site.output / "a.jpg").read_bytes() == data
    assert "src=&quot;https://example.com/a.jpg&quot;" in site.read("feed.xml")
    assert "ph-assets/images" not in site.read("feed.xml")
    site.assert_equals_clean_build()
    site.configure('description = ""\nindexnow_key = "12345678"')  # a new plan
    before = (site.output / "x.html").stat().st_mtime_ns
    site.build()
    assert (site.output / "x.html").stat().st_mtime_ns == before


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_copies_are_upright_in_their_colours_and_tell_nothing(site, kind):
    exif = Image.Exif()
    exif.update({0x10F: "PRIVATE", 0x112: 6})
    picture = photo(800, 600, "RGBA" if kind == "PNG" else "RGB")
    data = saved(picture, kind, exif=exif.tobytes(), icc_profile=PROFILE, quality=95)
    img, found = shown(site, f"a.{kind.lower()}", data)
    assert (img.get("width"), img.get("height"), [*found]) == ("600", "800", [480, 600])
    copy = Image.open(io.BytesIO(found[600]))
    assert (copy.size, copy.mode, copy.info["icc_profile"]) == ((600, 800), picture.mode, PROFILE)
    assert PRIVATE not in found[600]
    assert not tags(found[600])
    if kind == "PNG":
        upright = picture.transpose(Image.Transpose.ROTATE_270)
        assert copy.getchannel("A").tobytes() == upright.getchannel("A").tobytes()


@pytest.mark.parametrize(("width", "mode"), [(1200, "RGB"), (1200, "P"), (2400, "RGB")])
def test_a_screenshot_stays_sharp_and_does_not_grow(site, width, mode):
    picture = screenshot(width, 600).convert(mode)
    data = saved(picture, "PNG", optimize=True)
    found = shown(site, "a.png", data)[1] or {width: data}
    sharpest = Image.open(io.BytesIO(found[width]))
    assert sharpest.convert("RGB").tobytes() == picture.convert("RGB").tobytes()
    weights = [len(found[size]) for size in sorted(found)]
    assert weights == sorted(weights)
    assert weights[-1] <= len(data)


@pytest.mark.parametrize("name", ["moving.gif", "moving.png", "moving.webp", "moving.avif"])
def test_an_animation_stays_as_it_is(site, name):
    img, found = shown(site, name, PHOTOS[name])
    assert (found, copies(site.output)) == ({}, set())
    assert img.get("width")


def test_a_drawing_stays_and_a_damaged_image_costs_no_page(site):
    assert shown(site, "a.svg", b"<svg/>")[1] == {}
    site.write("content/pages/a.jpg", image()[:2000])
    site.page("x.md", page("![A](a.jpg)"))
    assert site.build(errors=1).errors[0].file == "content/pages/a.jpg"
    assert (images(site)[0].get("srcset"), copies(site.output)) == (None, set())


def test_a_changed_image_gets_new_copies(site):
    for colour in ("red", "blue"):
        site.write("templates/static/b.jpg", image(colour=colour))
        site.write("content/pages/a.jpg", image(colour=colour))
        site.page("x.md", page("![A](a.jpg) ![B](/b.jpg)"))
        site.build()
        assert len(copies(site.output)) == 4
        site.assert_equals_clean_build()


MIRROR = 'command = "rm -rf ../live; cp -r site_output ../live"'


@pytest.mark.parametrize("target", ['target = "../live"', MIRROR], ids=["folder", "command"])
@pytest.mark.parametrize("trouble", ["", "page", "template", "cache"])
def test_copies_leave_with_their_page_whatever_else_is_broken(site, target, trouble):
    def deployed():
        site.builder.build()
        publish(site.folders, load_settings(site.folders))
        assert copies(site.root / "../live") == copies(site.output)
        return copies(site.output)

    site.configure(f"[deploy]\n{target}")
    site.page("a.jpg", image(colour="red"))
    site.page("stays.md", page("![A](a.jpg)"))
    staying = deployed()
    site.page("b.jpg", image(colour="blue"))
    site.page("x.md", page("![B](b.jpg)"))
    assert len(deployed()) == 2 * len(staying) == 4
    site.page("x.md", page("![B](b.jpg)", "draft: true"))
    if trouble == "template":
        site.write("templates/article.html", "{{ nope }}")
    elif trouble:
        site.page("stays.md", page("![A](a.jpg)", "<<<<<<< HEAD\n=======\n>>>>>>> b"))
    if trouble == "cache":
        shutil.rmtree(site.root / ".pagehook")
        site.restart()
    assert deployed() == staying
    assert len(offers(site, images(site, "/stays")[0])) == 2


def test_a_live_build_shows_the_original_until_the_copies_are_made(site):
    site.page("a.jpg", image())
    static = site.write("templates/static/b.jpg", image(colour="red"))
    site.page("x.md", page("![A](a.jpg) ![B](/b.jpg)", "cover: a.jpg"))
    builder = Builder(site.folders, workers=1, live=True)
    deferred = builder.build().deferred
    assert deferred == {"pages/a.jpg", str(static)}
    assert [img.get("srcset") for img in images(site)] == [None, None]
    for source in deferred:
        prepare(site.folders, source)
    assert builder.build(scan=False, look=False).deferred == set()
    assert [len(offers(site, img)) for img in images(site)] == [2, 2]
    site.assert_equals_clean_build()


def test_under_serve_the_copies_follow(site, serve):
    site.write("templates/static/b.jpg", image())
    site.page("x.md", page("![B](/b.jpg)"))
    img = parse(serve(site).shows("/x", "-800.webp").text).find(".//*[@class='prose']//img")
    assert [*offers(site, img)] == [480, 800]
