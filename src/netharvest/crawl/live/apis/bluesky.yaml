# Who follows whom, by DID. Start from a handle or a DID; no token is needed.
# Lexicons app.bsky.graph.getFollows and app.bsky.graph.getFollowers.
base_url: https://public.api.bsky.app/xrpc
outgoing:
  url: /app.bsky.graph.getFollows?actor={node}&limit=100
  neighbours: follows[].did
incoming:
  url: /app.bsky.graph.getFollowers?actor={node}&limit=100
  neighbours: followers[].did
paging: {style: cursor, size: 100, next: cursor}
name: subject.did
# A deleted or suspended account gets status 400, as a malformed request does.
missing:
  when: starts_with(message, 'Actor not found')
rate: {requests: 5, seconds: 1}
