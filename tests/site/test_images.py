"""A published image shows its picture, and tells nothing else."""

import base64
import io
import posixpath
import re
import struct
import zlib
from html import unescape
from urllib.parse import unquote

import pytest
from PIL import Image, ImageCms, ImageFile, ImageSequence, PngImagePlugin

from pagehook.content.formats.images import dimensions
from pagehook.project.problems import ContentError
from support import article, image, parse, tree

PRIVATE = b"PRIVATE"
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">PRIVATE</x:xmpmeta>'
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
MAKE, ORIENTATION, GPS = 0x10F, 0x112, 0x8825


def saved(picture, kind, **options):
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return data.getvalue()


def scene(mode="RGB", turn=0):
    ramp = Image.linear_gradient("L").resize((64, 48))
    bands = [ramp.rotate(turn + 90 * number) for number in range(len(mode))]
    return Image.merge(mode, bands)


def photo(kind, mode="RGB", **options):
    exif = Image.Exif()
    exif.update({MAKE: "PRIVATE camera", ORIENTATION: 6, GPS: {1: "N", 18: "PRIVATE place"}})
    return saved(scene(mode), kind, exif=exif.tobytes(), xmp=XMP, icc_profile=PROFILE, **options)


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def phone_photo():
    data = photo("JPEG", progressive=True, comment=PRIVATE)
    iptc = segment(0xED, b"Photoshop 3.0\0PRIVATE")
    thumbnail = segment(0xE0, b"JFXX\0\x10" + photo("JPEG"))
    last_scan = data.rindex(b"\xff\xda")
    parts = [data[:2], iptc, thumbnail, data[2:last_scan], segment(0xFE, PRIVATE), data[last_scan:]]
    return b"".join(parts) + b"\0\0\0\x18ftypmp42PRIVATE video"


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Location", "PRIVATE")
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return text


def animated(mode):
    return {"save_all": True, "append_images": [scene(mode, 90)], "duration": 70, "loop": 3}


def icon():
    png = saved(scene("RGBA"), "PNG", pnginfo=png_text())
    return struct.pack("<3H4B2H2I", 0, 1, 1, 64, 48, 0, 0, 1, 32, len(png), 22) + png


PHOTOS = {
    "phone.jpg": phone_photo(),
    "two.jpg": photo("MPO", **animated("RGB")),
    "print.jpg": photo("JPEG", "CMYK"),
    "a.png": photo("PNG", "RGBA", pnginfo=png_text()) + PRIVATE,
    "moving.png": photo("PNG", "RGBA", **animated("RGBA")),
    "a.webp": photo("WEBP", "RGBA"),
    "moving.webp": photo("WEBP", "RGBA", **animated("RGBA")),
    "moving.gif": saved(scene(), "GIF", comment=PRIVATE, **animated("RGB")) + PRIVATE,
    "a.avif": photo("AVIF", "RGBA") + b"\0\0\0\x0fmpvdPRIVATE",
    "moving.avif": saved(scene(), "AVIF", xmp=XMP, **animated("RGB")),
    "a.tif": photo("TIFF"),
    "pages.tif": saved(scene(), "TIFF", compression="jpeg", artist="PRIVATE", **animated("RGB")),
    "big.tif": photo("TIFF", big_tiff=True),
    "a.ico": icon(),
    "jpeg.png": photo("JPEG"),
    "jpeg.dat": photo("JPEG"),
}


def shown(data):
    """All that decides how an image looks."""
    frames = []
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data))):
        pixels = frame.convert("RGBA").tobytes()
        facts = [frame.info.get(key) for key in ("icc_profile", "duration", "loop")]
        frames.append((pixels, frame.size, frame.getexif().get(ORIENTATION), facts))
        if frame.format == "MPO":
            break
    return frames


def tags(data):
    return set(Image.open(io.BytesIO(data)).getexif())


@pytest.mark.parametrize("name", PHOTOS)
def test_a_photo_keeps_its_looks_and_loses_the_rest(site, name):
    original = PHOTOS[name]
    site.write(f"content/pages/{name}", original)
    site.write(f"templates/static/theme-{name}", original)
    site.write("content/pages/a.md", f"---\ntitle: A\n---\n[Download]({name})")
    site.build()
    published = (site.output / name).read_bytes()
    assert PRIVATE in original
    assert PRIVATE not in published
    assert not tags(published) & {MAKE, GPS}
    assert shown(published) == shown(original)
    assert (site.output / f"theme-{name}").read_bytes() == published
    assert (site.root / f"content/pages/{name}").read_bytes() == original


def test_what_has_nothing_to_strip_is_published_as_it_is(site):
    upright = Image.Exif()
    upright[ORIENTATION] = 8
    files = {"a.txt": b"RIFF and GIF8", "a.mp4": b"\0\0\0\x10ftypmp42\0\0\0\0"}
    for kind in ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP", "ICO"):
        files[f"plain.{kind}"] = saved(scene(), kind, icc_profile=PROFILE)
        files[f"turned.{kind}"] = saved(scene(), kind, exif=upright.tobytes())
    del files["turned.TIFF"]
    for name, data in files.items():
        site.write(f"templates/static/{name}", data)
    site.build()
    assert [name for name in files if (site.output / name).read_bytes() != files[name]] == []


def test_the_copies_of_a_cover_are_upright_and_tell_nothing(site):
    site.write("content/pages/a.jpg", PHOTOS["phone.jpg"])
    site.write("content/pages/a.md", "---\ntitle: A\ncover: a.jpg\n---\nText")
    site.build()
    copies = [data for name, data in tree(site.output).items() if "/covers/" in name]
    assert len(copies) == 2
    for data in copies:
        copy = Image.open(io.BytesIO(data))
        assert PRIVATE not in data
        assert (copy.size, copy.info["icc_profile"], tags(data)) == ((48, 64), PROFILE, set())


def test_images_in_data_urls_are_stripped_too(site):
    digits = base64.b64encode(photo("JPEG")).decode()
    url = f"data:image/jpeg;base64,{digits}"
    site.publish(article(body=f'<img alt="" src="{url}">'))
    wrapped = url.replace("A", "A&#10;")
    site.write("templates/static/a.svg", f'<svg><title>é</title><image href="{wrapped}"/></svg>')
    site.write("templates/static/a.css", f"p {{ background: url({url}) }}")
    site.build()
    for file in ("answers/one.html", "feed.xml", "a.svg", "a.css"):
        (found,) = re.findall(r"base64,([\w+/=]+)", site.read(file))
        assert PRIVATE not in base64.b64decode(found)
        assert shown(base64.b64decode(found)) == shown(photo("JPEG"))
    assert "<title>é</title>" in site.read("a.svg")

    site.update(article(body=f'<p>Still here</p><img alt="" src="{url[:-100]}">'), rev=2)
    (error,) = site.build(errors=1).errors
    assert error.file == "content/articles/one.json"
    assert "Still here" in site.html("/answers/one")
    assert "base64" not in site.html("/answers/one")


@pytest.mark.parametrize("name", ["phone.jpg", "a.png", "a.webp", "moving.gif", "a.avif", "a.tif"])
def test_a_photo_that_cannot_be_stripped_is_not_published(site, name):
    cut = PHOTOS[name][: len(PHOTOS[name]) * 3 // 4]
    site.write("content/pages/a.dat", cut)
    site.write("content/pages/a.md", "---\ntitle: A\n---\n[Download](a.dat)")
    site.write(f"templates/static/{name}", cut)
    site.write(f"site_output/{name}", cut)  # as an earlier release left it
    errors = site.build(errors=2).errors
    assert [error.file for error in errors] == ["content/pages/a.dat", f"templates/static/{name}"]
    assert all("is not published" in error.message for error in errors)
    assert not any(PRIVATE in data for data in tree(site.output).values())
    assert site.has("/a")


def palette(**options):
    picture = Image.new("P", (32, 32), 1)
    picture.putpalette([0, 0, 0, 200, 100, 50])
    return saved(picture, "PNG", **options)


def deep_png(colour_type, values, *chunks):
    """Pillow cannot write colour in 16 bits."""
    data = io.BytesIO(b"\x89PNG\r\n\x1a\n")
    data.seek(8)
    row = b"\0" + struct.pack(f">{len(values)}H", *values) * 32
    header = (b"IHDR", struct.pack(">2I5B", 32, 32, 16, colour_type, 0, 0, 0))
    for kind, body in (header, *chunks, (b"IDAT", zlib.compress(row * 32)), (b"IEND", b"")):
        PngImagePlugin.putchunk(data, kind, body)
    return data.getvalue()


CLEAR = (255, 255, 255)  # on the white behind a cover
COVERS = {
    "16-bit grey": (deep_png(0, [0x4000]), (64, 64, 64)),
    "16-bit grey, dark": (deep_png(0, [200]), (1, 1, 1)),
    "16-bit grey, clear": (deep_png(0, [0x4000], (b"tRNS", b"\x40\0")), CLEAR),
    "16-bit grey, linear": (deep_png(0, [0x4000], (b"gAMA", (100_000).to_bytes(4))), (136,) * 3),
    "16-bit grey and alpha": (deep_png(4, [0, 0x8000]), (127, 127, 127)),
    "16-bit colour": (deep_png(2, [0xC800, 0x6400, 0x3200]), (200, 100, 50)),
    "16-bit colour, clear": (deep_png(2, [0x4000] * 3, (b"tRNS", b"\x40\0" * 3)), CLEAR),
    "grey and alpha": (saved(Image.new("LA", (32, 32), (0, 128)), "PNG"), (127, 127, 127)),
    "palette": (palette(icc_profile=PROFILE), (200, 100, 50)),
    "palette, clear": (palette(transparency=1), CLEAR),
    "1-bit": (saved(Image.new("1", (32, 32), 0), "PNG"), (0, 0, 0)),
    "CMYK": (saved(Image.new("CMYK", (32, 32), (255, 0, 0, 0)), "JPEG"), (0, 255, 255)),
}


@pytest.mark.parametrize("name", COVERS)
def test_a_cover_has_its_colours_whatever_its_mode(site, name):
    data, colour = COVERS[name]
    site.write("content/pages/a.png", data)
    site.write("content/pages/a.md", "---\ntitle: A\ncover: a.png\n---\nText")
    site.build()
    copies = [data for name, data in tree(site.output).items() if "/covers/" in name]
    assert len(copies) == 2
    for data in copies:
        copy = Image.open(io.BytesIO(data))
        seen = Image.alpha_composite(Image.new("RGBA", copy.size, "white"), copy.convert("RGBA"))
        assert seen.getpixel((16, 16))[:3] == pytest.approx(colour, abs=4)
        assert copy.info.get("icc_profile") == (PROFILE if name == "palette" else None)


def test_a_cover_that_is_cut_short_is_reported_and_left_out_until_it_is_whole(site):
    site.write("content/pages/guides/a.md", "---\ntitle: A\ncover: a.jpg\n---\nText")
    for _ in range(2):
        site.write("content/pages/guides/a.jpg", image()[:2000])
        (error,) = site.build(errors=1).errors
        assert error.file == "content/pages/guides/a.jpg"
        assert not any(b"/covers/" in data for data in tree(site.output).values())
        site.assert_equals_clean_build()
        site.write("content/pages/guides/a.jpg", image())
        assert site.build().problems == []
        assert (site.output / parse(site.html("/guides/a")).find(".//img").get("src")[1:]).exists()


def test_every_kind_of_file_that_a_page_refers_to_is_published(site):
    site.configure('url_style = "slash"', base_url="https://example.com/news")
    text = """\
---
title: T
path: /2020/01/trip
---
<video src=clip.mp4 poster='sub/still.svg'><track src="en.vtt"></video>
<audio><source src="./a&amp;b.ogg"></audio>
<picture><source media="print" srcset="one.svg 1x,two.svg 2x"><img src="../up.svg" alt=""></picture>

[a](map.geojson?v=1) [b](Makefile) [c](<my notes.tar.gz>) [d](caf%C3%A9.pdf#page=2) [e](100%.txt)
[f][ref] [demo](demo.html) [next](../next/) [source](../draft.md) [hidden](../_drafts/x.pdf)

[ref]: sub/model.safetensors
"""
    used = [
        *("clip.mp4", "sub/still.svg", "en.vtt", "a&b.ogg", "one.svg", "two.svg", "../up.svg"),
        *("map.geojson", "Makefile", "my notes.tar.gz", "café.pdf", "100%.txt", "demo.html"),
        *("sub/model.safetensors", "../in-html.mp3"),
    ]
    for name in (*used, "unused.pdf", "../secret.pdf", "../_drafts/x.pdf"):
        site.write(posixpath.normpath(f"content/pages/posts/trip/{name}"), "file")
    site.write("content/pages/posts/trip/index.md", text)
    site.write("content/pages/posts/next.html", "---\ntitle: N\n---\n<audio src=in-html.mp3>")
    site.write("content/pages/posts/draft.md", "---\ndraft: true\n---\n# D\n[a](secret.pdf)")
    site.build()
    published = {f"/{name}" for name, data in tree(site.output).items() if data == b"file"}
    assert published == {posixpath.normpath(f"/posts/trip/{name}") for name in used}
    assert not list(site.output.rglob("*.md"))
    html = site.read("2020/01/trip/index.html") + site.read("posts/next/index.html")
    urls = {unquote(unescape(url)) for url in re.findall(r'/news(/posts/[^"?# ]+)', html)}
    assert published | {"/posts/next/"} <= urls


def test_an_image_for_a_denser_screen_is_published(site):
    site.page("x.md", '# T\n<img src="a.jpg" srcset="b.jpg 2x">')
    for name in ("a.jpg", "b.jpg"):
        site.page(name, image())
    site.build()
    assert 'srcset="/b.jpg 2x"' in site.html("/x")
    assert (site.output / "b.jpg").exists()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("use", ["cover: a.{}\n---\n", "---\n![](a.{})"])
def test_an_image_is_decoded_once_for_all_its_sizes(site, monkeypatch, kind, use):
    decodings, load = [], ImageFile.ImageFile.load

    def counted(picture):
        decodings.extend([picture] if picture.tile else [])
        return load(picture)

    monkeypatch.setattr(ImageFile.ImageFile, "load", counted)
    noise = Image.effect_noise((1000, 40), 60).convert("RGB")
    site.write(f"content/pages/a.{kind.lower()}", saved(noise, kind, quality=100))
    site.write("content/pages/a.md", f"---\ntitle: A\n{use.format(kind.lower())}")
    site.build()
    assert sum(name.endswith(("-480.webp", "-960.webp")) for name in tree(site.output)) == 2
    assert len(decodings) == 1


def test_a_png_is_upright_wherever_it_says_so(tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    body = b"eXIf" + exif.tobytes()[6:]
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    data, file = saved(scene(), "PNG"), tmp_path / "a.png"
    for at in (33, len(data) - 12):  # before its pixels, and after them
        file.write_bytes(data[:at] + chunk + data[at:])
        assert dimensions(file) == (48, 64)


@pytest.mark.parametrize("rest", [0, 90])
def test_a_damaged_png_has_no_size(tmp_path, rest):
    data, file = saved(scene(), "PNG"), tmp_path / "a.png"
    file.write_bytes(data[:60] + (bytes(rest - 60) + data[rest:] if rest else b""))
    with pytest.raises(ContentError, match="not a whole"):
        dimensions(file)
