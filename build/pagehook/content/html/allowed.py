"""The one allow-list for HTML."""

# None of these holds raw text, and that is what keeps a browser from reading nh3's output
# differently than nh3 did. `mglyph` and `malignmark` are left out for the same reason.
MATHML = frozenset(
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot "  # noqa: SIM905
    "mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none "
    "semantics".split()
)
TAGS = MATHML | frozenset(
    "a abbr audio b bdi bdo blockquote br caption cite code col colgroup dd del details dfn div "  # noqa: SIM905
    "dl dt em figcaption figure h2 h3 h4 h5 h6 hr i img input ins kbd label li mark ol p picture "
    "pre q rp rt ruby s samp section small source span strong sub summary sup table tbody td "
    "tfoot th thead time tr track u ul var video wbr".split()
)
DROPPED_WHOLE = frozenset(
    "annotation annotation-xml iframe noembed noframes script select style svg template "  # noqa: SIM905
    "title".split()
)
_ALIGNED = "p div h2 h3 h4 h5 h6 blockquote figcaption section summary tr".split()  # noqa: SIM905
ATTRIBUTES = {
    "*": {"id", "class", "lang", "dir", "title"},
    **{tag: {"style"} for tag in _ALIGNED},
    "a": {"href", "rel"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height"},
    "audio": {"src", "loop"},
    "video": {"src", "poster", "width", "height", "loop", "muted", "playsinline"},
    "source": {"src", "type", "srcset", "media"},
    "track": {"src", "kind", "srclang", "label", "default"},
    "ol": {"start", "reversed", "type"},
    "li": {"value"},
    "td": {"colspan", "rowspan", "style"},
    "th": {"colspan", "rowspan", "style", "scope"},
    "col": {"span"},
    "colgroup": {"span"},
    "time": {"datetime"},
    "details": {"open"},
    "input": {"checked"},
    "math": {"display", "alttext"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "separator", "form", "largeop", "movablelimits", "accent"},
    "mfrac": {"linethickness"},
    "mspace": {"width"},
    "mstyle": {"displaystyle", "scriptlevel", "mathvariant"},
    "menclose": {"notation"},
    "mover": {"accent"},
    "munder": {"accentunder"},
    "munderover": {"accent", "accentunder"},
    "mtable": {"columnalign"},
    "mtd": {"columnspan", "rowspan", "columnalign"},
}
VIDEO_LINK = "video-link"  # a frame has become this; after nh3, a page makes a player of it
CLASSES = (
    r"language-[\w+#.-]+|footnotes?(?:-\w+)?|(?:contains-)?task-list[\w-]*"
    r"|align(?:left|right|center)|gallery|columns(?:-[1-9])?|box|link-button|verse|emoji"
    rf"|{VIDEO_LINK}|markdown-alert(?:-(?:title|note|tip|important|warning|caution))?"
)
SCHEMES = {"http", "https", "mailto", "tel", "ftp", "irc", "ircs", "xmpp"}
