"""The one import that runs upwards: a result that shows itself loads `render/` when asked."""


class ShowsItself:
    """Gives a result the method by which notebooks show it."""

    def _repr_html_(self) -> str:
        from ..render.notebook import as_html

        return as_html(self)
