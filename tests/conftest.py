pytest_plugins = ["tests.fixtures.marian", "tests.fixtures.moderator", "tests.fixtures.services"]
