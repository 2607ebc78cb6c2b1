"""The paper that a case's documents are laid out for."""

from tokenworth.case.schema import Case


def paper_of(case: Case) -> str:
    """A4 or Letter, as used in the case's region."""
    if case.region is None:
        return "A4"
    from tokenworth.catalog import load_catalog

    regions = {name.casefold(): region for name, region in load_catalog().regions.items()}
    region = regions.get(case.region.casefold())
    return (region and region.paper_size) or "A4"
