"""The parts of a URL or a connection string that may be credentials."""

import re

from headwater.base.patterns import lazy_pattern

# Azure puts a container where others have the user. A password may hold a slash, as AWS's keys do.
_USER = (
    r"(?<=://)(?:[^/@:]*+:(?!\d++[/?;])[^@]*+@(?:[^/?@]*+@)*|(?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://)"
    r"(?:[^/?@]*+@)+)|(?<=:thin:)[^@]++|(?<=:oci:)[^@]++|^[^/@:]++:(?![/\\])[^@:/]++(?=@)"
)
_QUERY = r"[?;#](?=[\w.%&-]*+=).*"
_PLACE_KEYS = r"(?:(?:data )?source|(?:initial )?catalog|database|dbname|host|port|server)"
_SETTINGS = rf"(?:(?<=[:; ])|^(?=.*[; ]\w[\w ]*+=))(?! *+{_PLACE_KEYS} *+=)[\w ]++=.*"
_CREDENTIALS = lazy_pattern(f"{_USER}|{_QUERY}|{_SETTINGS}", re.IGNORECASE | re.DOTALL)
_WEB = lazy_pattern(r"(?:https?|s?ftps?)://", re.IGNORECASE)


def without_credentials(location: str) -> str:
    """Without its user, its password and its query. Outside the web, a `?` with no setting after it is a wildcard."""
    location = _CREDENTIALS.sub("", location)
    return re.split("[?#]", location)[0] if _WEB.match(location) else location


def as_name(text: str) -> str:
    """What a quoted name is called. Some databases take a URL for a table."""
    if "://" not in text:
        return text
    url = text.strip("\"'`")  # dbt's YAML may give the quotes too.
    return text.replace(url, without_credentials(url))
