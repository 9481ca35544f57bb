warpline_tests(study warpline::study)
