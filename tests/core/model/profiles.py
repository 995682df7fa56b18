from rgnn.model.profile import Profile, table


def altered(profile, **changes):
    fields = {name: getattr(profile, name) for name in ("reviews", "bias", "offset", "vector")}
    fields |= {"reliability": table([profile])["reliability"][0], "keywords": profile.keywords}
    fields["mean_rating"] = profile.mean_rating
    return Profile.of(**fields | changes, topic_size=len(profile.topic))
