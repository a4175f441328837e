//! Compiles the bridge to Recast and Detour.

fn main() {
    println!("cargo::rerun-if-changed=src/detour.cpp");
    cc::Build::new().cpp(true).opt_level(3).file("src/detour.cpp").compile("bridge");
    ["DetourTileCache", "DetourCrowd", "Detour", "Recast"]
        .iter()
        .for_each(|library| println!("cargo::rustc-link-lib={library}"));
}
