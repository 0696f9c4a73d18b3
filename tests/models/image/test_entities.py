from feedwarden.events.alert import Entity
from feedwarden.models.image.entities import EntityFinder, entity_counts


def test_the_papers_example_gives_its_counts():
    found = EntityFinder().find("STOP RUSSIAN AGRESSOR ADOLF PUTIN HANDS OFF UKRAINE")
    assert found == [Entity("RUSSIAN", "NORP"), Entity("ADOLF PUTIN", "PERSON")]
    assert entity_counts(found) == [2, 1, 0]
