"""The experiments of the blog study, each giving a tidy table."""
