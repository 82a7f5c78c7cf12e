# Who follows whom. https://docs.github.com/rest/users/followers
base_url: https://api.github.com
outgoing:
  url: /users/{node}/following?per_page=100
  neighbours: "[].login"
incoming:
  url: /users/{node}/followers?per_page=100
  neighbours: "[].login"
paging: {style: link, size: 100}
ignore_case: true
token: {env: GITHUB_TOKEN}
headers:
  Accept: application/vnd.github+json
rate: {requests: 5000, seconds: 3600}
