"""The `netharvest` command."""

import atexit
import gc
import sys

from typer import Typer

from netharvest.cli import blogs, collecting, crawling, graphs, harvesting, networks, pipeline
from netharvest.cli.ticker import ticking
from netharvest.errors import InputError

app = Typer(
    help=sys.modules["netharvest"].__doc__,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
generate = Typer(help="Generate data with planted communities.", no_args_is_help=True)
generate.command()(networks.lfr)
generate.command()(networks.blogosphere)
crawl = Typer(help="Collect from a live service.", no_args_is_help=True)
crawl.command("api")(crawling.crawl_api)
crawl.command("blogs")(collecting.crawl_blogs)
app.command()(pipeline.init)
app.command(context_settings={"ignore_unknown_options": True})(pipeline.run)
app.command()(networks.properties)
app.add_typer(generate, name="generate")
app.command()(crawling.simulate)
app.command()(crawling.advise)
app.add_typer(crawl, name="crawl")
app.command()(collecting.subscriptions)
app.command()(blogs.coreference)
app.command()(blogs.cluster)
app.command()(blogs.interests)
app.command()(blogs.similar)
app.command()(harvesting.harvest)
app.add_typer(graphs.graph, name="graph")


def main() -> None:
    atexit.register(gc.freeze)  # The collector's last rounds would take a fifth of a short run.
    try:
        with ticking():
            app(prog_name="netharvest")
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: this needs more memory than the machine has free")
