//! A group's `variants`: other set-ups, under each of which its tests run too.

use super::mapping::MappingKind;
use super::reader::SpecReader;
use super::schema::{MAX_NAME_CHARS, OPTION_KEYS, excerpt};
use super::test::{SpecOptions, Test, Variant, slug};
use super::yaml::Node;
use crate::text::did_you_mean;
use std::sync::Arc;

/// Each variant multiplies the tests of a group.
const MOST_VARIANTS: usize = 20;

/// The keys of a variant. The others are about a recording, which is the plain test's.
pub fn variant_keys() -> Vec<&'static str> {
    let is_of_recording = |key: &&str| ["record", "strict-screens", "allow-eval"].contains(key);
    OPTION_KEYS
        .iter()
        .copied()
        .filter(|key| !is_of_recording(key))
        .collect()
}

impl SpecReader<'_> {
    pub(super) fn variants(&mut self, node: &Node) -> Vec<Arc<Variant>> {
        let pairs = self.pairs("variants", node, "each variant's name to its keys");
        if pairs.len() > MOST_VARIANTS {
            self.report(
                node.place,
                format!("a group can have {MOST_VARIANTS} variants at most"),
            );
            return Vec::new();
        }
        let mut variants: Vec<Arc<Variant>> = Vec::new();
        for (key, value) in pairs {
            let name = slug(&self.literal("variants", key).unwrap_or_default());
            let problem = if !name.contains(char::is_alphanumeric)
                || name.chars().count() > MAX_NAME_CHARS
            {
                format!("a variant's name needs a letter, and at most {MAX_NAME_CHARS} characters")
            } else if variants.iter().any(|other| other.name == name) {
                format!("the variant `{name}` is given twice")
            } else if let Some(options) = self.variant_options(value) {
                variants.push(Arc::new(Variant { name, options }));
                continue;
            } else {
                format!("the variant `{name}` needs keys of set-up, such as `init`")
            };
            self.report(key.place, problem);
        }
        variants
    }

    fn variant_options(&mut self, node: &Node) -> Option<SpecOptions> {
        let pairs = node.pairs().filter(|pairs| !pairs.is_empty())?;
        let entries = self.entries(pairs, &variant_keys(), MappingKind::GroupOrTest);
        Some(self.options(&entries))
    }

    /// The names in a test's `skip-variants`, each of which must be one of `variants`.
    pub(super) fn skipped_variants(
        &mut self,
        node: &Node,
        variants: &[Arc<Variant>],
    ) -> Vec<String> {
        let names = Vec::from_iter(
            self.names("skip-variants", node)
                .iter()
                .map(|name| slug(name)),
        );
        let known = || variants.iter().map(|variant| variant.name.as_str());
        for name in names.iter().filter(|name| !known().any(|own| own == *name)) {
            let (guess, name) = (did_you_mean(name, known()), excerpt(name));
            self.report(
                node.place,
                format!("the group has no variant {name}.{guess}"),
            );
        }
        names
    }
}

/// `test`, and then the same under each of its variants.
pub fn with_variants(test: Test) -> Vec<Test> {
    let is_wanted = |variant: &&Arc<Variant>| !test.skipped_variants.contains(&variant.name);
    let under = |variant: &Arc<Variant>| Test {
        name: format!("{}@{}", test.name, variant.name),
        variant: Some(variant.clone()),
        ..test.clone()
    };
    let others = Vec::from_iter(test.group.variants.iter().filter(is_wanted).map(under));
    std::iter::once(test).chain(others).collect()
}
