#include "input/hdf5/pickle.h"
#include "support/unit.h"

static Arena arena;

static const Pickled *parse(const char *pickle) {
    Error err;
    const Pickled *value = NULL;
    ASSERT_OK(pickle_parse(&arena, text_of(pickle), &value, &err));
    return value;
}

static const char *name_of(const Pickled *value) {
    Error err;
    const char *name = NULL;
    ASSERT_OK(pickle_name(&arena, value, &name, &err));
    return name ? name : "(none)";
}

static void names_of_both_pythons(void) {
    const Pickled *const list = parse(
        "(lp0\nV\xe9\\u20ac\\u005c\np1\naS'\\xc3\\xa9\\'s'\naI-7\naL8L\naF0.5\naI01\nag1\na.");
    static const char *const NAMES[] = {"é€\\", "é's", "-7", "8", "0.5", "True", "é€\\", "(none)"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        CU_ASSERT_STRING_EQUAL(name_of(pickle_item(list, i)), NAMES[i]);
    }
    CU_ASSERT_STRING_EQUAL(name_of(parse("(Vpower\nV\nI2\ntp0\n.")), "power.2");
}

static void calls_are_only_placeholders(void) {
    const Pickled *const info = parse("(dp0\nVtz\ncos\nsystem\n(Vtrue\ntR(dbsVname\nVkey\ns.");
    CU_ASSERT_STRING_EQUAL(name_of(pickle_look_up(info, "tz")), "(none)");
    CU_ASSERT_STRING_EQUAL(name_of(pickle_look_up(info, "name")), "key");
    CU_ASSERT_STRING_EQUAL(name_of(parse("(lp0\ng0\na.")), "(none)");
}

static void other_text_is_no_pickle(void) {
    static const char *const TEXTS[] = {
        "", ".", "(.", "No.", "Volts.", "l.", "Na.", "g5\n.", "Np99999999\n.", "V\\u12\n.", "NN."};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        CU_ASSERT_PTR_NULL(parse(TEXTS[i]));
    }
    arena_free(&arena);
}

UNIT_MAIN(TEST(names_of_both_pythons), TEST(calls_are_only_placeholders),
          TEST(other_text_is_no_pickle))
