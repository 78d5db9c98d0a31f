//! Defines the names of the battle's visuals, cues and causes of death.

use throng_sim::Name;

macro_rules! names {
    ($($constant:ident = $text:literal,)*) => {
        $(pub(crate) const $constant: Name = Name::from_static($text);)*

        /// Makes the texts known, so that messages and files can show them.
        pub(crate) fn intern_all() {
            $(Name::new($text);)*
        }
    };
}

names! {
    RED_SOLDIER = "red soldier",
    BLUE_SOLDIER = "blue soldier",
    RED_ARCHER = "red archer",
    BLUE_ARCHER = "blue archer",
    HERO = "hero",
    ARROW = "arrow",
    LOOT = "loot",
    ATTACK = "attack",
    SHOOT = "shoot",
    HIT = "hit",
    CLASH = "clash",
    PICKUP = "pickup",
    SWORD = "sword",
}
