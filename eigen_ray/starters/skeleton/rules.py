"""What you know about these documents. A rule need not always fire, nor always be right.

For example:

    from eigen_ray.rules import Page, Words, votes_for

    @votes_for("total", precision=0.9)
    def amount_beside_total(page: Page) -> Words:
        caption = page.phrase("total") - page.phrase("sub total")
        return page.right_of(caption) & page.typed("amount")

`eigen-ray rules` shows how each one does.
"""
