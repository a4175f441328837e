//! Prints the golden fight's hash.

fn main() {
    println!("{:016x}", fireteam_golden::fireteam_golden_hash());
}
