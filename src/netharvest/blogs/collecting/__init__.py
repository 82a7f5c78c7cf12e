"""Collecting subscriptions: from OPML files, and by following blogrolls."""
