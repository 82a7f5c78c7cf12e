# Links between articles. For another wiki, give the folder of its api.php with --url.
# https://www.mediawiki.org/wiki/API:Links and API:Linkshere
base_url: https://en.wikipedia.org/w
outgoing:
  url: /api.php?action=query&format=json&formatversion=2&maxlag=5&prop=links&plnamespace=0&pllimit=500&titles={node}
  # A page without links has no `links` key.
  neighbours: query.pages[0].links[].title || `[]`
incoming:
  url: /api.php?action=query&format=json&formatversion=2&maxlag=5&prop=linkshere&lhnamespace=0&lhprop=title&lhlimit=500&titles={node}
  neighbours: query.pages[0].linkshere[].title || `[]`
# `continue` is an object, all of whose fields go into the next request.
paging: {style: cursor, size: 500, next: continue}
name: query.pages[0].title
missing:
  statuses: []
  when: query.pages[0].missing || query.pages[0].invalid || query.interwiki
# Errors come with status 200.
retry_when: contains(['maxlag', 'ratelimited', 'readonly'], error.code)
error: "!(query.pages)"
rate: {requests: 1, seconds: 1}
