import pytest


@pytest.fixture
def borrow(request):
    """Lends a test a database that others share. Whatever the test does to it is undone."""

    def lent(db):
        db.begin()
        request.addfinalizer(db.rollback)
        return db

    return lent
