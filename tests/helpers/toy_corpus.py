"""A corpus that is small enough to check by hand."""

from tests.helpers.tagged_text import tagged

TOY = tagged("we/P can/V fish/V", "a/D can/N rusts/V", "the/D fish/N can/V swim/V")
