"""A suite in memory, with every file that it names already read."""

from rankcheck.suite.model.builder import RequestBuilder, function_name
from rankcheck.suite.model.case import Case
from rankcheck.suite.model.query_set import Measures, QuerySet
from rankcheck.suite.model.suite import CASE_SOURCES, Suite

__all__ = ["CASE_SOURCES", "Case", "Measures", "QuerySet", "RequestBuilder", "Suite", "function_name"]
