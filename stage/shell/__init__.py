"""The Streamlit side: navigation, the mount, and everything below the stage."""
