"""Who may ask, and the promise that the server asks nothing of anyone."""

from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0")


def is_allowed(headers: Headers) -> bool:
    """Streamlit's rules for its own socket, but for its trust in every page on this machine."""
    origin, host = headers.get("origin", ""), headers.get("host", "")
    with suppress(ValueError):
        address = urlsplit(origin)
        if not address.netloc or not is_host_allowed(host):
            return False
        if address.netloc.lower() == host.lower():
            return True
        if address.hostname in LOOPBACK and st.get_option("server.enableCORS"):
            return origin in st.get_option("server.corsAllowedOrigins")
        return is_url_from_allowed_origins(origin)
    return False


def ask_nobody() -> None:
    """Streamlit would ask an outside service for this machine's address, and has no setting."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
