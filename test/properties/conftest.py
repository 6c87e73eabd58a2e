import pytest
from hypothesis import HealthCheck, settings


@pytest.fixture(scope="session")
def seeded():
    """Makes Hypothesis settings that give the same examples on every run."""

    def with_examples(count):
        return settings(
            max_examples=count,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=[HealthCheck.too_slow],
        )

    return with_examples
