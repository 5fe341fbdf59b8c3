from stage.fair_cache import FairCache, on_behalf_of


def bring(cache, user, keys, cost):
    with on_behalf_of(user):
        for key in keys:
            cache.put(key, key, cost)


def held(cache, keys):
    return [key for key in keys if cache.get(key)]


def test_one_users_large_sets_push_out_only_each_other():
    cache, photos = FairCache(1000), [f"photo {n}" for n in range(60)]
    for photo in photos:
        bring(cache, photo, [photo], 2)
    for name in "ab":
        parts = [f"{name}{n}" for n in range(80)]
        bring(cache, "large", parts, 10)
        assert held(cache, [*photos, *parts]) == [*photos, *parts]


def test_what_a_request_needs_stays_even_if_it_is_the_most():
    cache = FairCache(100)
    for user in "abcde":
        bring(cache, user, [user], 15)
    bring(cache, "large", ["x", "y"], 40)
    assert held(cache, "xy") == ["x", "y"]
    assert len(held(cache, "abcde")) == 1


def test_it_never_holds_more_than_its_capacity():
    cache = FairCache(100)
    bring(cache, "large", "abcdef", 30)
    assert held(cache, "abcdef") == ["d", "e", "f"]
