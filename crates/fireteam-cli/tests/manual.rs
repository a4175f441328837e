//! Every KDL example in the manual loads.

#[test]
fn every_kdl_example_loads() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let mut examples = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        for rest in std::fs::read_to_string(&page).unwrap().split("```kdl").skip(1) {
            fireteam_sim::Scene::parse(&page.display().to_string(), rest.split("```").next().unwrap(), "").unwrap();
            examples += 1;
        }
    }
    assert!(examples >= 9);
}
