SELECT * FROM read_csv([{{ paths | map("literal") | join }}], sample_size=-1, header=true, nullstr=['', 'NA'], auto_type_candidates=['BIGINT','DOUBLE','DATE','TIMESTAMP','VARCHAR'])
