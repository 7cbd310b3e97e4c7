<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ .Permalink }}</id><title>{{ .Title }}</title>
{{ range first 15 (cond .IsHome site.RegularPages .RegularPages) -}}
<entry><id>{{ .Permalink }}</id><title>{{ .Title }}</title><link href="{{ .Permalink }}"/>
<updated>{{ .Date.Format "2006-01-02T15:04:05Z" }}</updated><summary>{{ .Description }}</summary>
<content type="html">{{ .Content | transform.XMLEscape | safeHTML }}</content></entry>
{{ end }}</feed>
